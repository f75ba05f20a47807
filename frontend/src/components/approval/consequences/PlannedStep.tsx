import { IconChevronRight, IconGitBranch, IconInfinity, IconLifebuoy, IconUserCheck } from "@tabler/icons-react";
import { lazy, Suspense } from "react";
import type { Consequence } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { kindLook } from "@/components/kinds";
import { listOf } from "@/lib/lists";
import classes from "./consequences.module.css";
import { Details } from "./Details";
import type { Entry } from "./outline";

// Few requests need it, so it is left out of the first load.
const OwnFiles = lazy(() => import("./OwnFiles"));

const INDENT = 20;

/** One step that is still to come. It starts folded only if it is known not to run. */
export function PlannedStep({ step, depth, skipped }: Entry) {
  const { icon: Icon, label } = kindLook(step.kind);
  return (
    <details className={classes.step} style={{ marginLeft: depth * INDENT }} open={!skipped} data-skipped={skipped}>
      <summary>
        <Icon size={16} title={label} />
        <span className={classes.title}>
          {depth > 0 && `${step.flow} / `}
          <strong>{step.step}</strong>
          <Revealed>{step.description}</Revealed>
        </span>
        <small>{skipped ? "Will be skipped" : howOften(step) + (step.per_item ? " for each item" : "")}</small>
        <IconChevronRight size={14} className={classes.chevron} aria-hidden />
      </summary>
      {step.when && (
        <p className={classes.proviso}>
          <IconGitBranch size={14} aria-hidden />
          <span>
            Only if{" "}
            <code>
              <Revealed>{step.when}</Revealed>
            </code>
            , {verdictOn(step.when_holds)}.
          </span>
        </p>
      )}
      {(step.only_on_failure || step.even_if_denied) && (
        <p className={classes.proviso}>
          {step.only_on_failure ? <IconLifebuoy size={14} aria-hidden /> : <IconInfinity size={14} aria-hidden />}
          {asHandler(step)}
        </p>
      )}
      {step.also_needs.length > 0 && (
        <p className={classes.proviso}>
          <IconUserCheck size={14} aria-hidden />
          Only once {listOf(step.also_needs, 5)} {step.also_needs.length > 1 ? "are" : "is"} approved too.
        </p>
      )}
      <Details details={step.details} />
      {step.files && (
        <Suspense>
          <OwnFiles flow={step.flow} files={step.files} />
        </Suspense>
      )}
    </details>
  );
}

function howOften({ most_attempts, most_rounds }: Consequence): string {
  if (most_rounds === 1) return most_attempts === 1 ? "Once" : `Up to ${most_attempts} attempts`;
  return `Up to ${most_rounds} rounds${most_attempts > 1 ? ` of ${most_attempts} attempts` : ""}`;
}

function asHandler({ only_on_failure, even_if_denied }: Consequence): string {
  if (!only_on_failure) return "Runs whether you approve or deny.";
  return even_if_denied ? "Only if you deny, or a step before it fails." : "Only if a step before it fails.";
}

function verdictOn(holds: boolean | null): string {
  if (holds === null) return "which is not known yet";
  return holds ? "which holds" : "which is already false";
}
