import { useVersionSource } from "@/api/definitions";
import { type SavedDocument, useWeakenings } from "@/api/editor";
import { Remark } from "@/components/content/Remark";
import { Loaded } from "@/components/feedback/Loaded";
import { Weakenings } from "@/components/guards/Weakenings";
import { SourceDiff } from "../SourceDiff";

/** What a save does to a flow or an agent that comes along with the one being edited. */
export function OtherDocument({ document: { kind, name, source, version } }: { document: SavedDocument }) {
  const collection = kind === "Flow" ? "flows" : "agents";
  const current = useVersionSource(collection, name, version);
  const weakenings = useWeakenings(collection, source, version || undefined);
  const label = `${kind} ${name} (${version === 0 ? "new" : `replaces version ${version}`})`;
  return (
    <Loaded query={current}>
      {(before) =>
        before === source ? (
          <Remark>{`The ${kind.toLowerCase()} ${name} is already saved as it is here.`}</Remark>
        ) : (
          <>
            <Weakenings query={weakenings} />
            <SourceDiff label={label} before={before} after={source} maxHeight="24dvh" />
          </>
        )
      }
    </Loaded>
  );
}
