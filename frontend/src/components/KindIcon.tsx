import classes from "./KindIcon.module.css";
import { kindLook } from "./kinds";

export function KindIcon({ kind }: { kind: string }) {
  const { icon: Icon, label } = kindLook(kind);
  return (
    <span className={classes.tile} data-kind={kind} title={label}>
      <Icon size={17} aria-hidden />
    </span>
  );
}
