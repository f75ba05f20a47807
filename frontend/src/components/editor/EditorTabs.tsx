import { Flex } from "@mantine/core";
import { useLocation } from "react-router";
import { Tag } from "@/components/content/Tag";
import { LinkTabs } from "@/components/layout/LinkTabs";

export type Tab = { path: string; label: string };

type Props = { home: string; tabs: Tab[]; current: string; hasDraft: boolean };

export function tabPath(home: string, tab: string): string {
  return tab ? `${home}/${tab}` : home;
}

export function EditorTabs({ home, tabs, current, hasDraft }: Props) {
  // The template, the open file, the chosen step and the trial hold for every tab; filters and compared versions do not.
  const shared = [...new URLSearchParams(useLocation().search)].filter(([name]) =>
    ["from", "name", "file", "step", "trial"].includes(name),
  );
  const search = shared.length > 0 ? `?${new URLSearchParams(shared)}` : "";
  return (
    <>
      <LinkTabs
        label="Views"
        tabs={tabs.map(({ path, label }) => ({ to: tabPath(home, path) + search, label, current: path === current }))}
      />
      {hasDraft && (
        <Flex visibleFrom="sm" flex="none">
          <Tag>Unsaved draft</Tag>
        </Flex>
      )}
    </>
  );
}
