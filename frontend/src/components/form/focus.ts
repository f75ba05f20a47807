/** Puts the focus on the first thing to fill in. */
export function focusControl(within: Element | null | undefined) {
  const control = within?.querySelector<HTMLElement>("input:not([type=hidden]), select, textarea, [contenteditable]");
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
  if (!control) within?.querySelector("button")?.focus();
}
