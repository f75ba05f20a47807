import { Anchor, UnstyledButton } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { IconChevronRight } from "@tabler/icons-react";
import { useState } from "react";
import { useContentUrls } from "@/api/contentUrls";
import { type JsonMember, useJsonValue } from "@/api/stepJson";
import type { AttemptId } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { Loaded } from "@/components/feedback/Loaded";
import { copyText } from "@/components/fields/copying";
import { Section } from "@/components/layout/Section";
import { formatBytes } from "@/lib/bytes";
import { formatCount, plural } from "@/lib/plural";
import classes from "./JsonTree.module.css";

/** The keys that can follow a dot in an expression. Any other goes in brackets. */
const PART_OF_A_NAME = /^[\p{L}\p{N}_-]+$/u;
const COPIED_MS = 2500;

const partOfName = (key: string) => (PART_OF_A_NAME.test(key) ? `.${key}` : `['${key.replaceAll("'", "''")}']`);

type Branch = { id: AttemptId; keys: string[]; onCopy: (keys: string[]) => void };

/** An attempt's JSON, loaded a level at a time. A click on a key copies the name by which later steps read it. */
export function JsonTree({ id, bytes }: { id: AttemptId; bytes: number }) {
  const url = useContentUrls().json(id);
  const [said, setSaid] = useState("");
  const fading = useTimeout(() => setSaid(""), COPIED_MS);

  async function onCopy(keys: string[]) {
    const name = `steps.${id.step}.json${keys.map(partOfName).join("")}`;
    const isCopied = await copyText(name);
    setSaid(isCopied ? `Copied ${name}` : `The browser refused to copy ${name}`);
    fading.clear();
    if (isCopied) fading.start();
  }

  return (
    <Section title="JSON">
      <div className={classes.tree}>
        <div className={classes.members}>
          <Members id={id} keys={[]} onCopy={onCopy} />
        </div>
        <footer>
          <span role="status">{said || (id.item ? "" : "Click a key to copy its path.")}</span>
          <Anchor href={url} download={`${id.step}.json`} inherit>
            Download, {formatBytes(bytes)}
          </Anchor>
        </footer>
      </div>
    </Section>
  );
}

function Members(branch: Branch) {
  const query = useJsonValue(branch.id, branch.keys);
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const members = pages.flatMap((page) => page.members);
        const [first] = pages;
        if (!first?.length) return first && <Preview value={first} />;
        return (
          <ul>
            {members.map((member) => (
              <Member key={member.key} {...branch} keys={[...branch.keys, member.key]} member={member} />
            ))}
            {query.hasNextPage && (
              <li>
                <Anchor component="button" className={classes.more} onClick={() => query.fetchNextPage()}>
                  Show more ({formatCount(first.length - members.length)} left)
                </Anchor>
              </li>
            )}
          </ul>
        );
      }}
    </Loaded>
  );
}

function Member({ member, ...branch }: Branch & { member: JsonMember }) {
  const [open, setOpen] = useState(false);
  const { id, keys, onCopy } = branch;
  // An item's JSON is read through the results of its step.
  const hasName = !id.item && !keys.includes("");
  const key = <Revealed>{member.key}</Revealed>;
  return (
    <li>
      <div className={classes.row}>
        {Boolean(member.length) && (
          <UnstyledButton
            className={classes.fold}
            aria-label={`Members of ${member.key}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <IconChevronRight size={14} aria-hidden />
          </UnstyledButton>
        )}
        {hasName ? (
          <UnstyledButton className={classes.key} title="Copy its path" onClick={() => onCopy(keys)}>
            {key}
          </UnstyledButton>
        ) : (
          <span className={classes.key}>{key}</span>
        )}
        <Preview value={member} isOpen={open} />
      </div>
      {open && <Members {...branch} />}
    </li>
  );
}

function Preview({ value, isOpen }: { value: Omit<JsonMember, "key">; isOpen?: boolean }) {
  return (
    <span className={classes.value} data-type={value.type}>
      {Boolean(value.length) && <small>{plural(value.length ?? 0, value.type === "list" ? "item" : "key")}</small>}
      {!isOpen && <Revealed>{value.text}</Revealed>}
    </span>
  );
}
