import { Button, Group } from "@mantine/core";
import { type AuditFilter, auditCsvUrl, useAuditActors, useAuditLog } from "@/api/audit";
import { FlowFilter } from "@/components/executions/FilterBar";
import { Choice } from "@/components/list/Choice";
import { CsvButton } from "@/components/list/CsvButton";
import { DateFilter } from "@/components/list/DateFilter";
import { SearchField } from "@/components/list/SearchField";
import { startOfDay } from "@/lib/time";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { AuditRow } from "./AuditRow";
import { ACTIONS } from "./phrases";

const NO_FILTERS = { actor: null, flow: null, action: null, subject: null, from: null, to: null };

export function AuditTab() {
  const { workspace } = useWorkspace();
  const [{ actor, flow, action, subject, from = "", to = "" }, set] = useUrlState<keyof typeof NO_FILTERS>();
  const filter: AuditFilter = { actor, flow, action, subject, since: startOfDay(from), until: startOfDay(to, 1) };
  const usernames = useAuditActors().data?.usernames ?? [];

  const about = (
    <>
      Every sign-in, change, start and decision. On the server, <code>sayso audit verify</code> checks that no entry was
      altered.
    </>
  );
  const download = <CsvButton href={auditCsvUrl(workspace, filter)} />;
  return (
    <Panel title="Audit log" about={about} action={download}>
      <Group gap={8}>
        <Group flex="1 1 180px">
          <SearchField label="Search subjects" value={subject ?? ""} onChange={(subject) => set({ subject })} />
        </Group>
        <Choice label="Actor" options={usernames} value={actor} onChange={(actor) => set({ actor })} />
        <FlowFilter value={flow} onChange={(flow) => set({ flow })} />
        <Choice label="Action" options={ACTIONS} value={action} onChange={(action) => set({ action })} />
        <DateFilter from={from} to={to} onChange={set} />
        {Object.values(filter).some(Boolean) && (
          <Button variant="subtle" color="gray" onClick={() => set(NO_FILTERS)}>
            Clear
          </Button>
        )}
      </Group>
      <CardList listing={useAuditLog(filter)} empty="No entry matches. Try fewer filters.">
        {(entries) => entries.map((entry) => <AuditRow key={entry.number} entry={entry} />)}
      </CardList>
    </Panel>
  );
}
