import { IconFlag, IconPencil, IconTerminal2, IconTrash } from "@tabler/icons-react";
import { type BundleFile, YAML } from "@/api/bundles";
import { Revealed } from "@/components/content/Revealed";
import { Tag } from "@/components/content/Tag";
import { renamed, withFile, withOnly } from "@/components/editor/bundleFiles";
import { IconButton } from "@/components/editor/IconButton";
import classes from "./bundle.module.css";
import { PathButton } from "./PathButton";
import type { BundleEditing } from "./useBundle";

/** The open file's path, and what can be done to it. Undo takes any of that back, so nothing asks first. */
export function FileBar({ project, file }: { project: BundleEditing; file: BundleFile }) {
  const { bundle, path, editing, change, go } = project;
  const blocked = editing.readOnlyReason;
  const isEntry = path === bundle.entry;
  const isYaml = bundle.entry === YAML;
  const isFlow = !isYaml && path.endsWith(".toml");
  const others = withOnly(bundle, (each) => each !== path);

  function rename(to: string) {
    change(renamed(bundle, path, to));
    go({ file: to });
  }

  return (
    <header className={classes.bar}>
      <strong title={path}>
        <Revealed>{path.replace(/.*\//s, "")}</Revealed>
        {isEntry && <Tag>entry</Tag>}
      </strong>
      {isFlow && !isEntry && (
        <IconButton
          icon={IconFlag}
          label="Make this the entry"
          blocked={blocked}
          onClick={() => change({ ...bundle, entry: path })}
        />
      )}
      {!isFlow && (
        <IconButton
          icon={IconTerminal2}
          label="Executable"
          aria-pressed={file.executable}
          variant={file.executable ? "default" : "subtle"}
          blocked={blocked}
          onClick={() => change(withFile(bundle, path, { ...file, executable: !file.executable }))}
        />
      )}
      <PathButton
        icon={IconPencil}
        label="Rename the file"
        action="Rename"
        initial={path}
        isYaml={isYaml}
        taken={project.paths.filter((each) => each !== path)}
        blocked={blocked}
        onDone={rename}
      />
      <IconButton
        icon={IconTrash}
        label="Delete the file"
        blocked={blocked ?? (isEntry ? "The flow starts at this file." : null)}
        onClick={() => change(others)}
      />
    </header>
  );
}
