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

/** The same under a title, or nothing if there are none. */
export function ValuesSection({ title, values }: { title: string; values: Named }) {
  if (Object.keys(values).length === 0) return null;
  return (
    <Section title={title}>
      <Values values={values} />
    </Section>
  );
}
