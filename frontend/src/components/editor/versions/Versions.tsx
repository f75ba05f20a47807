import { Group, NativeSelect } from "@mantine/core";
import { IconArrowRight, IconDownload } from "@tabler/icons-react";
import { useVersionSource, useVersions } from "@/api/definitions";
import type { Collection, Definition } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { useUrlState } from "@/lib/useUrlState";
import { downloadSource } from "../files";
import { IconButton } from "../IconButton";
import { SourceDiff } from "../SourceDiff";
import { RestoreButton } from "./RestoreButton";
import { VersionList } from "./VersionList";
import { VouchButton } from "./VouchButton";
import classes from "./versions.module.css";

/** Every version, and the diff of any two. */
export function Versions({ collection, current }: { collection: Collection; current: Definition }) {
  const { name } = current.metadata;
  const [url, setUrl] = useUrlState<"version" | "against">();
  const version = Number(url.version ?? current.version);
  const against = Number(url.against ?? version - 1);
  const before = useVersionSource(collection, name, against);
  const after = useVersionSource(collection, name, version);
  const listed = useVersions(collection, name).data?.find((each) => each.version === version);
  const options = Array.from({ length: current.version }, (_, index) => String(current.version - index)).map(
    (value) => ({ value, label: `Version ${value}` }),
  );

  return (
    <div className={classes.layout}>
      <VersionList collection={collection} current={current} chosen={version} />
      <div className={classes.comparison}>
        <Group gap={8}>
          <NativeSelect
            size="xs"
            aria-label="Compare from"
            data={[...options, { value: "0", label: "Nothing" }]}
            value={against}
            onChange={(event) => setUrl({ against: event.currentTarget.value })}
          />
          <IconArrowRight size={14} aria-hidden />
          <NativeSelect
            size="xs"
            aria-label="Compare to"
            data={options}
            value={version}
            onChange={(event) => setUrl({ version: event.currentTarget.value, against: String(against) })}
          />
          {after.data !== undefined && (
            <Group gap={8} ml="auto">
              <IconButton
                icon={IconDownload}
                label={`Download version ${version}`}
                onClick={() => downloadSource(`${name}-v${version}`, after.data)}
              />
              {listed && !listed.vouched && <VouchButton collection={collection} name={name} version={version} />}
              <RestoreButton collection={collection} current={current} version={version} source={after.data} />
            </Group>
          )}
        </Group>
        <Loaded query={after}>
          {(later) => (
            <Loaded query={before}>
              {(earlier) => <SourceDiff key={`${against} ${version}`} label="Changes" before={earlier} after={later} />}
            </Loaded>
          )}
        </Loaded>
      </div>
    </div>
  );
}
