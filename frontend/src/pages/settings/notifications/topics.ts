import type { Topic } from "@/api/types";
import type { Option } from "@/components/fields/Options";

export const TOPICS: (Option<Topic> & { short: string })[] = [
  { value: "approval_requested", label: "An approval is requested", short: "Requests" },
  { value: "approval_expiring", label: "An approval is about to expire", short: "Reminders" },
  { value: "approval_denied", label: "An approval is denied", short: "Denials" },
  { value: "execution_failed", label: "A flow fails or recovers, or a trigger cannot start it", short: "Failures" },
  { value: "budget_warning", label: "A budget is nearly spent", short: "Budgets" },
];
