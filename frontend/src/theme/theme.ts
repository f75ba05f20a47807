import { type CSSVariablesResolver, createTheme } from "@mantine/core";
import classes from "./theme.module.css";

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: '"JetBrains Mono", ui-monospace, monospace',
  fontSizes: { xs: "0.75rem", sm: "0.84375rem", md: "0.9375rem", lg: "1.125rem", xl: "1.375rem" },
  headings: { fontWeight: "600" },
  defaultRadius: 7,
  cursorType: "pointer",
  respectReducedMotion: true,
  primaryColor: "iris",
  primaryShade: 6,
  colors: {
    iris: [
      "#f0f0ff",
      "#dfdefd",
      "#c0befa",
      "#aeacf9",
      "#9d9bf7",
      "#7570ea",
      "#5a54e0",
      "#4d46cd",
      "#403aad",
      "#34308a",
    ],
    dark: [
      "#e8e9ed",
      "#b8bac5",
      "#8f92a0",
      "#626573",
      "#363842",
      "#25262d",
      "#1c1d23",
      "#141519",
      "#101114",
      "#0c0d10",
    ],
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Button: {
      defaultProps: { size: "xs" },
      classNames: { root: classes.button },
      vars: (_theme: unknown, { size }: { size?: string }) => ({
        root: size === "xs" ? { "--button-fz": "0.8125rem", "--button-padding-x": "0.75rem" } : {},
      }),
    },
    Input: { classNames: { input: classes.input } },
    InputWrapper: { classNames: { label: classes.label, description: classes.description } },
    // The placeholder would be a child of the menu that is no item of it.
    Menu: {
      defaultProps: { shadow: "md", withInitialFocusPlaceholder: false },
      classNames: { dropdown: classes.dropdown },
    },
    Modal: {
      defaultProps: {
        radius: 12,
        padding: "lg",
        overlayProps: { backgroundOpacity: 0.4 },
        closeButtonProps: { "aria-label": "Close" },
      },
      classNames: { content: classes.modal, title: classes.modalTitle },
    },
    Popover: { defaultProps: { shadow: "md" }, classNames: { dropdown: classes.dropdown } },
    Tooltip: {
      defaultProps: { openDelay: 200, multiline: true, maw: 320, events: { hover: true, focus: true, touch: true } },
      classNames: { tooltip: classes.tooltip },
    },
  },
});

const consoleColors = {
  "--mantine-color-body": "var(--surface)",
  "--mantine-color-text": "var(--text)",
  "--mantine-color-dimmed": "var(--text-dim)",
  "--mantine-color-placeholder": "var(--text-faint)",
  "--mantine-color-anchor": "var(--accent)",
  "--mantine-color-error": "var(--danger)",
  "--mantine-color-default": "var(--raised)",
  "--mantine-color-default-color": "var(--text)",
  "--mantine-color-default-border": "var(--line-strong)",
  "--mantine-color-disabled": "var(--pressed)",
  "--mantine-color-disabled-color": "var(--text-faint)",
};

/** Points Mantine's own colours at those of global.css. */
export const cssVariables: CSSVariablesResolver = () => ({ variables: {}, light: consoleColors, dark: consoleColors });
