import { Anchor } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { unpack } from "@/api/bundles";
import { useVersionSource } from "@/api/definitions";
import type { Consequence } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Remark } from "@/components/content/Remark";
import { Revealed } from "@/components/content/Revealed";
import { Loaded } from "@/components/feedback/Loaded";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import classes from "./consequences.module.css";

type Place = { flow: string; version: number };

/** The files that a step names, from the version that this execution runs, and the way to all the others. */
export default function OwnFiles({ flow, files }: { flow: string; files: NonNullable<Consequence["files"]> }) {
  const { version, count, named } = files;
  const { paths } = useWorkspace();
  return (
    <div className={classes.files}>
      {named.map((path) => (
        <OwnFile key={path} flow={flow} version={version} path={path} />
      ))}
      <Anchor component={Link} size="xs" to={`${paths.flow(flow)}/versions?version=${version}&against=0`}>
        {count > 1 ? `All ${plural(count, "file")}` : "The one file"} of version {version}
      </Anchor>
    </div>
  );
}

function OwnFile(file: Place & { path: string }) {
  const [isOpen, { toggle }] = useDisclosure();
  const Chevron = isOpen ? IconChevronDown : IconChevronRight;
  return (
    <>
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        <Chevron size={14} aria-hidden />
        <span>
          Read <Revealed>{file.path}</Revealed>
        </span>
      </button>
      {isOpen && <Content {...file} />}
    </>
  );
}

function Content({ flow, version, path }: Place & { path: string }) {
  return (
    <Loaded query={useVersionSource("flows", flow, version)}>
      {(source) => {
        const file = unpack(source).files.get(path);
        return file?.binary ? <Remark>This file is not text.</Remark> : <CodeBlock>{file?.content ?? ""}</CodeBlock>;
      }}
    </Loaded>
  );
}
