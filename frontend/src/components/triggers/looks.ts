import { IconCalendarTime, IconWebhook } from "@tabler/icons-react";

export const TRIGGER_LOOKS = {
  schedule: { icon: IconCalendarTime, label: "Schedule" },
  webhook: { icon: IconWebhook, label: "Webhook" },
};
