import { useMediaQuery } from "@mantine/hooks";

/** The style sheets use the same width. */
export function useIsPhone(): boolean {
  return useMediaQuery("(max-width: 48em)", false, { getInitialValueInEffect: false });
}
