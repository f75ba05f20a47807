import { useDisclosure, useHotkeys, useOs } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { Outlet, useNavigation } from "react-router";
import { useLiveUpdates } from "@/api/live";
import type { Session } from "@/api/types";
import { useWorkspace } from "@/workspace";
import { AccountMenu } from "./AccountMenu";
import { Banners } from "./Banners";
import { Navigation } from "./Navigation";
import classes from "./shell.module.css";
import { useJumpDialog } from "./useJumpDialog";
import { WorkspaceMenu } from "./WorkspaceMenu";

export function Shell({ session }: { session: Session }) {
  const { connected } = useLiveUpdates(useWorkspace().workspace);
  const { JumpDialog, fetchDialog } = useJumpDialog();
  const [jumping, jump] = useDisclosure(false, { onOpen: fetchDialog });
  useHotkeys([["mod+K", jump.toggle]], [], true);
  const modifier = useOs() === "macos" ? "⌘" : "Ctrl";

  return (
    <div className={classes.shell}>
      <a href="#page" className={classes.skip}>
        Skip to the page
      </a>
      <WorkspaceMenu session={session} />
      <button
        type="button"
        className={classes.jump}
        aria-label="Jump to"
        aria-keyshortcuts="Control+K Meta+K"
        onPointerEnter={fetchDialog}
        onClick={jump.open}
      >
        <IconSearch size={17} aria-hidden />
        <span>Jump to…</span>
        <kbd data-keys={`${modifier} K`} />
      </button>
      <Navigation />
      <AccountMenu />
      <main id="page" className={classes.page} aria-busy={useNavigation().state === "loading"}>
        <Banners connected={connected} session={session} />
        <Outlet context={{ connected }} />
      </main>
      {JumpDialog && <JumpDialog opened={jumping} onClose={jump.close} />}
    </div>
  );
}
