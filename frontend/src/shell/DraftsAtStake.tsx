import { Text } from "@mantine/core";
import { draftKeysOf } from "@/components/editor/state/drafts";
import { plural } from "@/lib/plural";

/** Goes with a way to sign out, and says what that would lose. */
export function DraftsAtStake({ username }: { username: string }) {
  const drafts = draftKeysOf(username).length;
  if (drafts === 0) return null;
  return (
    <Text span display="block" size="xs" c="var(--attention)">
      Discards {plural(drafts, "unsaved draft")}
    </Text>
  );
}
