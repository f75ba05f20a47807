import { IconLinkOff } from "@tabler/icons-react";
import { EmptyState } from "@/components/feedback/EmptyState";

export function CutShortLink() {
  return (
    <EmptyState icon={IconLinkOff} title="This link is cut short">
      <title>Incomplete link · Sayso</title>
      Copy all of it, with what follows the #.
    </EmptyState>
  );
}
