import { Button, type ButtonProps, type ElementProps, Tooltip } from "@mantine/core";

type Props = ButtonProps &
  ElementProps<"button", keyof ButtonProps> & {
    /** Why the button cannot be used, or null if it can. */
    blocked: string | null;
  };

/** A button that says why it is disabled. It stays focusable, so that the keyboard reaches the reason too. */
export function GuardedButton({ blocked, onClick, ...props }: Props) {
  return (
    <Tooltip label={blocked} disabled={!blocked}>
      <Button
        {...props}
        data-disabled={blocked ? true : undefined}
        aria-disabled={blocked ? true : undefined}
        onClick={blocked ? (event) => event.preventDefault() : onClick}
      />
    </Tooltip>
  );
}
