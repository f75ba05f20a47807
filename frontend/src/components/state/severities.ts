import { IconAlertTriangleFilled, IconCircleXFilled } from "@tabler/icons-react";

/** How a problem in a text looks, wherever it is shown. */
export const SEVERITIES = {
  error: { tone: "danger", icon: IconCircleXFilled },
  warning: { tone: "attention", icon: IconAlertTriangleFilled },
};
