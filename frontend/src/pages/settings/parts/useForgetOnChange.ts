import { useDidUpdate } from "@mantine/hooks";

/** A test says nothing about what was saved after it. */
export function useForgetOnChange(test: { reset: () => void }, { updated_at }: { updated_at: string }) {
  useDidUpdate(test.reset, [updated_at]);
}
