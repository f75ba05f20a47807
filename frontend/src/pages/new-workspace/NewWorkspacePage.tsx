import { Anchor, Button } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Link, Navigate } from "react-router";
import { useCreateWorkspace } from "@/api/joining";
import { FailureNotice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { Gate } from "@/pages/sign-in/Gate";
import { pathsIn } from "@/paths";

export function NewWorkspacePage() {
  const [name, setName] = useInputState("");
  const create = useCreateWorkspace();
  if (create.isSuccess) return <Navigate to={pathsIn(create.data.name).flows} replace />;

  const back = (
    <Anchor component={Link} to="/" inherit>
      Back to your inbox
    </Anchor>
  );
  return (
    <Gate
      title="New workspace"
      lead="It has its own flows, members and secrets, and you are its first admin."
      footer={back}
      onSubmit={() => create.mutate(name)}
    >
      <NameField autoFocus value={name} onChange={setName} />
      <FailureNotice error={create.error} />
      <Button type="submit" size="sm" loading={create.isPending}>
        Create workspace
      </Button>
    </Gate>
  );
}
