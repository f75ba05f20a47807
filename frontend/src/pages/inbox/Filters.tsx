import { ActionIcon, Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconFilter } from "@tabler/icons-react";
import { lazy, Suspense } from "react";
import { Toolbar } from "@/components/layout/Toolbar";
import { SearchField } from "@/components/list/SearchField";

// Its lists are not needed for the first sight of the inbox.
const MoreFilters = lazy(() => import("./MoreFilters"));

export const NO_FILTERS = { q: null, flow: null, input: null, decided_by: null };

type Name = keyof typeof NO_FILTERS;
export type FilterProps = {
  values: Partial<Record<Name, string>>;
  set: (changes: Partial<Record<Name, string | null>>) => void;
};

export function Filters({ values, set }: FilterProps) {
  const inUse = Boolean(values.flow || values.input || values.decided_by);
  const [opened, { open, close }] = useDisclosure(inUse);

  function clear() {
    set({ ...NO_FILTERS, q: values.q });
    close();
  }

  return (
    <Toolbar>
      <SearchField label="Search requests" value={values.q ?? ""} onChange={(q) => set({ q: q.slice(0, 200) })} />
      {opened || inUse ? (
        <>
          <Button variant="subtle" color="gray" onClick={clear}>
            Clear filters
          </Button>
          <Suspense>
            <MoreFilters values={values} set={set} />
          </Suspense>
        </>
      ) : (
        <ActionIcon variant="default" size={30} aria-label="Filter" onClick={open}>
          <IconFilter size={15} aria-hidden />
        </ActionIcon>
      )}
    </Toolbar>
  );
}
