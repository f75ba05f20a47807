import type { ApprovalFilter } from "@/api/approvals";

export type View = {
  /** What `view` is in the address. */
  name: string;
  label: string;
  filter: ApprovalFilter;
  /** Requests that are listed above the others. */
  leading?: ApprovalFilter;
  empty: { title: string; advice: string };
};

export const FOR_ME: View = {
  name: "",
  label: "For me",
  filter: { mine: true },
  empty: { title: "Nothing waits for you", advice: "When a flow needs your say, its request appears here at once." },
};

export const VIEWS: View[] = [
  FOR_ME,
  {
    name: "all",
    label: "All",
    filter: {},
    empty: { title: "No requests yet", advice: "Add an approval step to a flow, and it will stop there to ask." },
  },
  {
    name: "decided",
    label: "Decided",
    filter: { closed: true },
    leading: { voted: true, state: "Pending" },
    empty: { title: "Nothing is decided yet", advice: "Requests move here once you have voted, or they are closed." },
  },
];
