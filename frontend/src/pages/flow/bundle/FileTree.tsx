import { useDisclosure } from "@mantine/hooks";
import {
  IconChevronDown,
  IconChevronRight,
  IconFile,
  IconFilePlus,
  IconFileText,
  IconFileUpload,
  IconSitemap,
  IconTerminal2,
} from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { textFile, YAML } from "@/api/bundles";
import { Revealed } from "@/components/content/Revealed";
import { whyNotAt } from "@/components/editor/bundleFiles";
import { IconButton } from "@/components/editor/IconButton";
import { bundleFileOf } from "@/components/editor/projects";
import { FailureNotice } from "@/components/feedback/Notice";
import { SEVERITIES } from "@/components/state/severities";
import { readPicked } from "@/lib/folders";
import { plural } from "@/lib/plural";
import { usePicker } from "@/lib/usePicker";
import classes from "./bundle.module.css";
import { PathButton } from "./PathButton";
import { type Branch, treeOf } from "./tree";
import type { BundleEditing } from "./useBundle";

const MAX_UPLOAD_BYTES = 8 * 1024 * 1024;

export function FileTree({ project }: { project: BundleEditing }) {
  const { bundle, path, paths, editing, add } = project;
  const folder = path.replace(/[^/]*$/, "");

  // It goes beside the open file. One of the same name is replaced, which undo takes back.
  const uploading = useMutation({
    async mutationFn(file: File) {
      const to = folder + file.name;
      const others = paths.filter((each) => each !== to);
      const refusal = file.size > MAX_UPLOAD_BYTES ? `${file.name} is larger than 8 MiB.` : whyNotAt(to, others);
      if (refusal) throw new Error(refusal);
      add(to, bundleFileOf(await readPicked(file)));
    },
  });
  const upload = usePicker({}, ([file]) => uploading.mutate(file));

  return (
    <nav className={classes.tree} aria-label="Files">
      <header className={classes.bar}>
        <strong>Files</strong>
        <IconButton icon={IconFileUpload} label="Upload a file" blocked={editing.readOnlyReason} onClick={upload} />
        <PathButton
          isYaml={bundle.entry === YAML}
          icon={IconFilePlus}
          label="Add a file"
          action="Add"
          initial={folder}
          taken={paths}
          blocked={editing.readOnlyReason}
          onDone={(file) => add(file, textFile(""))}
        />
      </header>
      <FailureNotice error={uploading.error} />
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
