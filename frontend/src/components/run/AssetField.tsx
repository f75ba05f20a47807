import { Button, CloseButton, Group, Input, Loader, Textarea } from "@mantine/core";
import { IconFile, IconFileZip, IconFolder, type TablerIcon } from "@tabler/icons-react";
import { type InputFile, type PendingUpload, useUpload } from "@/api/artifacts";
import type { AssetInput } from "@/api/types";
import { formatBytes } from "@/lib/bytes";
import { usePicker } from "@/lib/usePicker";
import classes from "./AssetField.module.css";
import { fileUpload, folderUpload } from "./uploads";
import { WORKTREE } from "./useRunValues";

type Props = {
  asset: AssetInput;
  required?: boolean;
  /** Whether Start was pressed while this field was empty. */
  missed?: boolean;
  value: string | InputFile;
  onChange: (value: string | InputFile) => void;
};

/** An input that takes text, a file or a folder. What is picked is uploaded at once. */
export function AssetField({ asset: { key, description, accepts }, required, missed, value, onChange }: Props) {
  const upload = useUpload();
  const send = (pending: PendingUpload) => upload.mutate(pending, { onSuccess: onChange });
  const pickFile = usePicker({}, ([file]) => send(fileUpload("file", file)));
  const pickFolder = usePicker({ directory: true }, (files) => send(folderUpload(files, key === WORKTREE.key)));
  const pickArchive = usePicker({ accept: ".zip,.tar,.tgz,.gz" }, ([file]) => send(fileUpload("directory", file)));
  const failure = upload.error && `${upload.variables?.name} was not uploaded. ${upload.error.message}`;

  function control() {
    if (upload.isPending) return <Chosen {...upload.variables} onRemove={upload.reset} />;
    if (typeof value !== "string") return <Chosen {...value} onRemove={() => onChange("")} />;
    return (
      <>
        {accepts.includes("text") && (
          <Textarea
            aria-label={key}
            data-autofocus
            autosize
            minRows={2}
            maxRows={10}
            value={value}
            onChange={(event) => {
              upload.reset();
              onChange(event.currentTarget.value);
            }}
          />
        )}
        <Group gap={6}>
          {accepts.includes("file") && <Pick icon={IconFile} label="Choose a file" onClick={pickFile} />}
          {accepts.includes("directory") && (
            <>
              <Pick icon={IconFolder} label="Choose a folder" onClick={pickFolder} />
              <Pick icon={IconFileZip} label="Choose a zip or tar" onClick={pickArchive} />
            </>
          )}
        </Group>
      </>
    );
  }

  return (
    <Input.Wrapper
      role="group"
      aria-label={key}
      label={key}
      labelElement="div"
      description={description}
      required={required}
      error={failure ?? (missed && "The flow needs this input.")}
      errorProps={{ role: "alert" }}
    >
      <div className={classes.control}>{control()}</div>
    </Input.Wrapper>
  );
}

function Pick({ icon: Icon, label, onClick }: { icon: TablerIcon; label: string; onClick: () => void }) {
  return (
    <Button variant="default" leftSection={<Icon size={14} aria-hidden />} onClick={onClick}>
      {label}
    </Button>
  );
}

/** The chosen file or folder. Its size is unknown while it uploads. */
function Chosen({
  kind,
  name,
  size,
  onRemove,
}: Pick<InputFile, "kind" | "name"> & { size?: number; onRemove: () => void }) {
  const Icon = kind === "file" ? IconFile : IconFolder;
  return (
    <div className={classes.chosen}>
      {size === undefined ? <Loader size={16} /> : <Icon size={16} aria-hidden />}
      <strong>{name}</strong>
      <small role="status">{size === undefined ? "Uploading…" : formatBytes(size)}</small>
      <CloseButton size="sm" aria-label={`Remove ${name}`} onClick={onRemove} />
    </div>
  );
}
