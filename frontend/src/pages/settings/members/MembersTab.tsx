import { useWorkspace } from "@/workspace";
import { Invitations } from "./Invitations";
import { People } from "./People";

export function MembersTab() {
  return (
    <>
      <People />
      {useWorkspace().role === "admin" && <Invitations />}
    </>
  );
}
