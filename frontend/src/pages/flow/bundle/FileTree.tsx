import { useDisclosure } from "@mantine/hooks";
import {
  IconChevronDown,
  IconChevronRight,
  IconFile,
  IconFilePlus,
  IconFileText,
  IconSitemap,
  IconTerminal2,
} from "@tabler/icons-react";
import { textFile } from "@/api/bundles";
import { Revealed } from "@/components/content/Revealed";
import { withFile } from "@/components/editor/bundleFiles";
import { SEVERITIES } from "@/components/state/severities";
import { plural } from "@/lib/plural";
import classes from "./bundle.module.css";
import { PathButton } from "./PathButton";
import { type Branch, treeOf } from "./tree";
import type { BundleEditing } from "./useBundle";

export function FileTree({ project }: { project: BundleEditing }) {
  const { bundle, path, editing, change, go } = project;
  const paths = [...bundle.files.keys()];

  function add(file: string) {
    change(withFile(bundle, file, textFile("")));
    go({ file, step: null });
  }

  return (
    <nav className={classes.tree} aria-label="Files">
      <header className={classes.bar}>
        <strong>Files</strong>
        <PathButton
          icon={IconFilePlus}
          label="Add a file"
          action="Add"
          initial={path.replace(/[^/]*$/, "")}
          taken={paths}
          blocked={editing.readOnlyReason}
          onDone={add}
        />
      </header>
      <Branches project={project} branches={treeOf(paths)} />
    </nav>
  );
}

function Branches({ project, branches }: { project: BundleEditing; branches: Branch[] }) {
  return (
    <ul>
      {branches.map(({ children, ...leaf }) => (
        <li key={leaf.path}>
          {children ? (
            <Folder project={project} name={leaf.name} branches={children} />
          ) : (
            <File project={project} {...leaf} />
          )}
        </li>
      ))}
    </ul>
  );
}

function Folder({ project, name, branches }: { project: BundleEditing; name: string; branches: Branch[] }) {
  const [open, { toggle }] = useDisclosure(true);
  const Chevron = open ? IconChevronDown : IconChevronRight;
  return (
    <>
      <button type="button" className={classes.row} title={name} aria-expanded={open} onClick={toggle}>
        <Chevron size={14} aria-hidden />
        <span>
          <Revealed>{name}</Revealed>
        </span>
      </button>
      {open && <Branches project={project} branches={branches} />}
    </>
  );
}

function File({ project, name, path }: Branch & { project: BundleEditing }) {
  const problems = project.problemsIn(path);
  const hasError = problems.some(({ severity }) => severity === "error");
  const Icon = project.bundle.files.get(path)?.executable ? IconTerminal2 : iconOf(name);
  const { icon: Mark, tone } = SEVERITIES[hasError ? "error" : "warning"];
  return (
    <button
      type="button"
      className={classes.row}
      title={path}
      aria-current={path === project.path || undefined}
      onClick={() => project.go({ file: path, step: null })}
    >
      <Icon size={14} aria-hidden />
      <span>
        <Revealed>{name}</Revealed>
      </span>
      {project.isUnused(path) && <small>unused</small>}
      {problems.length > 0 && (
        <Mark size={14} role="img" aria-label={plural(problems.length, "problem")} data-tone={tone} />
      )}
    </button>
  );
}

function iconOf(name: string) {
  if (name.endsWith(".toml")) return IconSitemap;
  return name.endsWith(".md") ? IconFileText : IconFile;
}
