import { Button } from "@mantine/core";
import { IconDatabase } from "@tabler/icons-react";
import { Link, useParams } from "react-router";
import { useContentUrls } from "@/api/contentUrls";
import { useDriveFolder, useDrives } from "@/api/drives";
import { FileBrowser } from "@/components/files/FileBrowser";
import { usePlace } from "@/components/files/places";
import { useWorkspace } from "@/workspace";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import classes from "./DrivesTab.module.css";

export function DrivesTab() {
  const { name } = useParams();
  return name ? <Drive name={name} /> : <DriveList />;
}

function DriveList() {
  const { paths } = useWorkspace();
  const about = (
    <>
      Folders that outlast an execution. One is made when a flow first names it in <code>drive</code>, or a step in{" "}
      <code>datavolume_refs</code>.
    </>
  );
  return (
    <Panel title="Drives" about={about}>
      <CardList listing={useDrives()} empty="There are none yet. Give a flow a drive, and run it.">
        {(all) =>
          all
            .toSorted((one, other) => one.name.localeCompare(other.name))
            .map(({ name, holds_executions }) => (
              <CardRow
                key={name}
                emblem={IconDatabase}
                title={name}
                about={
                  holds_executions
                    ? "Has a folder for each execution, so steps mount it read-only"
                    : "Shared by the steps that mount it"
                }
              >
                <Button component={Link} to={paths.drive(name)} variant="default" aria-label={`Browse ${name}`}>
                  Browse
                </Button>
              </CardRow>
            ))
        }
      </CardList>
    </Panel>
  );
}

function Drive({ name }: { name: string }) {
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
