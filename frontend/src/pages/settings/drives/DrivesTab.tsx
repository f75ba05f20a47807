import { Button } from "@mantine/core";
import { IconDatabase, IconShieldLock } from "@tabler/icons-react";
import { Link, useParams } from "react-router";
import { useContentUrls } from "@/api/contentUrls";
import { type Drive, useDriveFolder, useDrives, useVouchForDrive } from "@/api/drives";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { FileBrowser } from "@/components/files/FileBrowser";
import { usePlace } from "@/components/files/places";
import { useWorkspace } from "@/workspace";
import { CardRow } from "../parts/Card";
import { NamedList } from "../parts/NamedList";
import { Panel } from "../parts/Panel";
import classes from "./DrivesTab.module.css";

export function DrivesTab() {
  const { name } = useParams();
  return name ? <DriveFiles name={name} /> : <DriveList />;
}

function DriveList() {
  const about = (
    <>
      Folders that outlast an execution. One is made when a flow first names it in <code>drive</code>, or a step in{" "}
      <code>datavolume_refs</code>.
    </>
  );
  return (
    <NamedList title="Drives" about={about} listing={useDrives()} advice="Give a flow a drive, and run it.">
      {(drive) => <DriveRow drive={drive} />}
    </NamedList>
  );
}

function DriveRow({ drive: { name, holds_executions, guarded, unvouched_writer } }: { drive: Drive }) {
  const { paths, needsAdmin } = useWorkspace();
  const use = holds_executions
    ? "Has a folder for each execution, so steps mount it read-only"
    : "Shared by the steps that mount it";
  const needsVouching = guarded && unvouched_writer;
  const warning = needsVouching && (
    <Notice tone="attention">
      A version of <code>{unvouched_writer}</code> that no admin saved could write here. Flows that mount this drive get
      no protected secret until an admin vouches for its files.
    </Notice>
  );
  return (
    <CardRow
      emblem={guarded ? IconShieldLock : IconDatabase}
      title={name}
      about={guarded ? `${use} · Only versions that an admin saved can write it` : use}
      below={warning}
    >
      {needsVouching && (
        <DialogButton
          variant="default"
          label="Vouch"
          title={`Vouch for ${name}?`}
          blocked={needsAdmin("vouch for drives")}
        >
          <VouchForm name={name} />
        </DialogButton>
      )}
      <Button component={Link} to={paths.drive(name)} variant="default" aria-label={`Browse ${name}`}>
        Browse
      </Button>
    </CardRow>
  );
}

function VouchForm({ name }: { name: string }) {
  return (
    <DialogForm action="Vouch for it" mutation={useVouchForDrive(name)} values={undefined}>
      <Prose>Read its files first. Steps that have a protected secret will then use them as they are now.</Prose>
    </DialogForm>
  );
}

function DriveFiles({ name }: { name: string }) {
  const urls = useContentUrls();
  const back = (
    <Button component={Link} to={useWorkspace().paths.settingsTab("drives")} variant="default">
      All drives
    </Button>
  );
  return (
    <Panel title={name} about="The files of this drive, as they are now." action={back}>
      <div className={classes.frame}>
        <FileBrowser
          root={name}
          listing={useDriveFolder(name, usePlace().folder)}
          urlOf={(path) => urls.driveFile(name, path)}
        />
      </div>
    </Panel>
  );
}
