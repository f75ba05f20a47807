import { Box, Group, Menu, UnstyledButton } from "@mantine/core";
import { IconChevronDown, IconCopy, IconTrash, IconX } from "@tabler/icons-react";
import { useEffect, useRef } from "react";
import type { FormKind, Shape } from "@/api/editor";
import type { GraphNode } from "@/api/types";
import { IconButton } from "@/components/editor/IconButton";
import { useForm } from "@/components/form/context";
import { NameInput } from "@/components/form/controls/NameInput";
import { KindIcon } from "@/components/KindIcon";
import { kindLook } from "@/components/kinds";
import { PanelHeader } from "@/components/layout/CanvasLayout";
import { useIsPhone } from "@/lib/useIsPhone";
import { KindCard } from "../canvas/KindCard";
import { changingKind } from "../steps";
import type { FlowEditing } from "../useFlowEditing";
import classes from "./StepHeader.module.css";

type Props = { flow: FlowEditing; node: GraphNode; kinds: FormKind[]; idShape: Shape | undefined; onClose: () => void };

/** A step's id and kind, and what can be done to it as a whole. */
export function StepHeader({ flow, node: { id, kind }, kinds, idShape, onClose }: Props) {
  const { readOnly } = useForm();
  const name = useRef<HTMLInputElement>(null);
  // On a phone the focus would bring up a keyboard over the form.
  const isPhone = useIsPhone();

  useEffect(() => {
    if (flow.opening !== id) return;
    flow.opened();
    if (isPhone) return;
    name.current?.focus();
    name.current?.select();
  });

  return (
    <PanelHeader>
      <KindIcon kind={kind} />
      <Box flex={1} miw={0}>
        <NameInput
          ref={name}
          variant="unstyled"
          classNames={{ input: classes.id }}
          aria-label="Step id"
          shape={idShape}
          value={id}
          taken={flow.nodes.map((node) => node.id)}
          onCommit={(to) => flow.rename(id, to)}
        />
        <Menu position="bottom-start" width="min(372px, 94vw)" disabled={readOnly}>
          <Menu.Target>
            <UnstyledButton className={classes.kind} aria-label={`Kind: ${kindLook(kind).label}`} disabled={readOnly}>
              {kindLook(kind).label}
              {!readOnly && <IconChevronDown size={12} aria-hidden />}
            </UnstyledButton>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Label>Turn into</Menu.Label>
            {kinds
              .filter((other) => other.kind !== kind)
              .map((other) => (
                <Menu.Item
                  key={other.kind}
                  px={8}
                  onClick={() => flow.editing.queue.apply(changingKind(id, flow.dataOf(id), other))}
                >
                  <KindCard kind={other} />
                </Menu.Item>
              ))}
          </Menu.Dropdown>
        </Menu>
      </Box>
      <Group gap={2}>
        <IconButton
          icon={IconCopy}
          label="Duplicate the step"
          blocked={flow.blocked}
          onClick={() => flow.duplicate(id)}
        />
        <IconButton icon={IconTrash} label="Remove the step" blocked={flow.blocked} onClick={() => flow.remove(id)} />
        <IconButton icon={IconX} label="Close the step" onClick={onClose} />
      </Group>
    </PanelHeader>
  );
}
