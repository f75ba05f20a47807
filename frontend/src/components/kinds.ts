import {
  IconBolt,
  IconChecks,
  IconHelpCircle,
  IconHourglass,
  IconSitemap,
  IconSparkles,
  IconTerminal2,
  IconUserCheck,
  IconWorld,
  type TablerIcon,
} from "@tabler/icons-react";

type KindLook = { icon: TablerIcon; label: string };

const KINDS = new Map<string, KindLook>([
  ["run", { icon: IconTerminal2, label: "Run" }],
  ["http", { icon: IconWorld, label: "HTTP" }],
  ["agent", { icon: IconSparkles, label: "Agent" }],
  ["approval", { icon: IconUserCheck, label: "Approval" }],
  ["gate", { icon: IconChecks, label: "Gate" }],
  ["wait_event", { icon: IconBolt, label: "Event" }],
  ["sleep", { icon: IconHourglass, label: "Sleep" }],
  ["flow", { icon: IconSitemap, label: "Child flow" }],
]);

/** A step that is still being typed may have any kind. */
export function kindLook(kind: string): KindLook {
  return KINDS.get(kind) ?? { icon: IconHelpCircle, label: "Step" };
}
