import { Section } from "@/components/layout/Section";
import classes from "./content.module.css";
import { Revealed } from "./Revealed";
import { tabIndexFor } from "./scrolling";

type Named = Record<string, string>;

/** Names with their values: inputs, outputs, an event's data. */
export function Values({ values }: { values: Named }) {
  return (
    <dl className={classes.values}>
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>
            <Revealed>{name}</Revealed>
          </dt>
          <dd tabIndex={tabIndexFor(value)}>
            <Revealed>{value}</Revealed>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** A few of them on one line, for a row of a list. */
export function InlineValues({ values }: { values: [string, string][] }) {
  return values.map(([name, value]) => (
    <span key={name}>
      <Revealed>{name}</Revealed>{" "}
      <b>
        <Revealed>{value}</Revealed>
      </b>
    </span>
  ));
}

/** Values under a title, or nothing if there are none. */
export function ValuesSection({ title, values }: { title: string; values: Named }) {
  if (Object.keys(values).length === 0) return null;
  return (
    <Section title={title}>
      <Values values={values} />
    </Section>
  );
}
