import { Anchor } from "@mantine/core";
import { IconAlertTriangle, IconCircleDashed, IconCircleFilled, IconServer, IconShieldLock } from "@tabler/icons-react";
import { Link } from "react-router";
import { useRevokeRunner } from "@/api/runners";
import type { Runner } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { TimeAgo } from "@/components/Time";
import { listOf } from "@/lib/lists";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import { CardRow } from "../parts/Card";
import { ProtectionForm, termsOf } from "../secrets/ProtectionForm";
import classes from "./RunnerRow.module.css";
import { LabelsForm } from "./runnerForms";

const MOST_SHOWN = 5;
const LOOKS = {
  online: { Icon: IconCircleFilled, words: "Online", size: 9 },
  offline: { Icon: IconCircleDashed, words: "Offline", size: 12 },
  wrong_version: { Icon: IconAlertTriangle, words: "Wrong version", size: 13 },
};

export function RunnerRow({ runner }: { runner: Runner }) {
  const { name, labels, state, secrets, running } = runner;
  const { Icon, words, size } = LOOKS[state];
  const terms = termsOf(runner);
  const title = (
    <>
      {name}
      {labels.map((label) => (
        <Tag key={label}>{label}</Tag>
      ))}
    </>
  );
  const about = (
    <>
      <div>
        <Standing runner={runner} />
      </div>
      {[...terms, ...(secrets.length > 0 ? [`Has its own ${listOf(secrets, 4)}`] : [])].join(" · ")}
    </>
  );
  return (
    <CardRow
      emblem={terms.length > 0 ? IconShieldLock : IconServer}
      title={title}
      about={about}
      below={running.length > 0 && <Work running={running} />}
    >
      <span className={classes.state} data-state={state}>
        <Icon size={size} aria-hidden />
        {words}
      </span>
      <DialogMenu
        subject={name}
        blocked={useWorkspace().needsAdmin("change runners")}
        actions={[
          { label: "Change labels", title: `Labels of ${name}`, dialog: <LabelsForm runner={runner} /> },
          {
            label: "Change protection",
            title: `Protect ${name}`,
            dialog: <ProtectionForm kind="runners" of={runner} />,
          },
          { label: "Revoke", title: `Revoke ${name}?`, danger: true, dialog: <RevokeForm name={name} /> },
        ]}
      />
    </CardRow>
  );
}

function Standing({ runner: { state, version, seen_at, slots, running } }: { runner: Runner }) {
  if (!seen_at) return "It has not called yet";
  if (state === "online") return `Sayso ${version} · ${running.length} of ${plural(slots, "slot")} in use`;
  return (
    <>
      Sayso {version} · {state === "wrong_version" && "It gets no work until it has the server's version · "}
      Last seen <TimeAgo at={seen_at} />
    </>
  );
}

function Work({ running }: Pick<Runner, "running">) {
  const { paths } = useWorkspace();
  return (
    <ul className={classes.work} aria-label="Running steps">
      {running.slice(0, MOST_SHOWN).map(({ execution, step, item, started_at }) => (
        <li key={`${execution} ${step} ${item}`}>
          <Anchor component={Link} to={paths.execution(execution)} inherit>
            {execution}
          </Anchor>
          <code>{item ? `${step}, item ${item}` : step}</code>
          <span>
            started <TimeAgo at={started_at} />
          </span>
        </li>
      ))}
      {running.length > MOST_SHOWN && <li>and {running.length - MOST_SHOWN} more</li>}
    </ul>
  );
}

function RevokeForm({ name }: { name: string }) {
  return (
    <Confirmation action="Revoke" mutation={useRevokeRunner(name)}>
      Its token stops working at once. It stops the steps that it is running, and those count as lost.
    </Confirmation>
  );
}
