import { IconVariable } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Revealed } from "@/components/content/Revealed";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { useWorkspace } from "@/workspace";
import { CardRow } from "../parts/Card";
import { VariableForm } from "./VariableForm";
import classes from "./VariableRow.module.css";

type Props = { name: string; value: string; environment?: string; about?: ReactNode; deletion: ReactNode };

export function VariableRow({ name, value, environment, about, deletion }: Props) {
  const subject = environment ? `${name} of ${environment}` : name;
  const change = <VariableForm changing={{ name, value }} environment={environment} />;
  const title = (
    <>
      <code>{name}</code>
      <code className={classes.value}>{value ? <Revealed>{value}</Revealed> : <i>empty</i>}</code>
    </>
  );
  return (
    <CardRow emblem={IconVariable} title={title} about={about}>
      <DialogMenu
        subject={subject}
        blocked={useWorkspace().needsAdmin("change variables")}
        actions={[
          { label: "Change value", title: `Change ${subject}`, dialog: change },
          { label: "Delete", title: `Delete ${subject}?`, danger: true, dialog: deletion },
        ]}
      />
    </CardRow>
  );
}
