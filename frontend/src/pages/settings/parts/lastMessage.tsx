import { hasStatus } from "@/api/client";
import type { Channel } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { TimeAgo } from "@/components/Time";

type Address = Pick<Channel, "last_sent_at" | "last_error">;

/** When a channel or a contact last got a message, and how that or a `test` since then went. */
export function lastMessage({ last_sent_at, last_error }: Address, test: { error: Error | null; isSuccess: boolean }) {
  // A 409 is the service's refusal, which the server remembers until the address changes.
  const failure = (!hasStatus(test.error, 409) && test.error?.message) || last_error;
  return {
    time: last_sent_at ? (
      <>
        Last sent <TimeAgo at={last_sent_at} />
      </>
    ) : (
      "Nothing sent yet"
    ),
    outcome: failure ? (
      <Notice tone="danger">The last message failed. {failure}</Notice>
    ) : (
      test.isSuccess && <Notice tone="success">The test message was accepted. See that it arrived.</Notice>
    ),
  };
}
