import { Combobox, Modal, TextInput, useCombobox } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { useNavigate } from "react-router";
import classes from "./JumpDialog.module.css";
import { useDestinations } from "./useDestinations";

export function JumpDialog({ opened, onClose }: { opened: boolean; onClose: () => void }) {
  return (
    <Modal.Root
      opened={opened}
      onClose={onClose}
      size={600}
      radius={12}
      yOffset="14dvh"
      transitionProps={{ duration: 0 }}
    >
      <Modal.Overlay backgroundOpacity={0.4} />
      <Modal.Content aria-label="Jump to" classNames={{ content: classes.dialog }}>
        <Finder onDone={onClose} />
      </Modal.Content>
    </Modal.Root>
  );
}

function Finder({ onDone }: { onDone: () => void }) {
  const [search, setSearch] = useState("");
  const destinations = useDestinations(search.trim());
  const combobox = useCombobox({ opened: true });
  const navigate = useNavigate();

  const shown = destinations.map(({ to }) => to).join();
  const { selectFirstOption } = combobox;
  useEffect(() => {
    if (shown) selectFirstOption();
  }, [shown, selectFirstOption]);

  function go(to: string) {
    onDone();
    void navigate(to);
  }

  return (
    <Combobox store={combobox} onOptionSubmit={go} classNames={{ option: classes.option }}>
      <Combobox.EventsTarget withExpandedAttribute>
        <TextInput
          data-autofocus
          variant="unstyled"
          size="lg"
          classNames={{ input: classes.search }}
          aria-label="Where to"
          placeholder="Jump to a flow, an execution, a request…"
          leftSection={<IconSearch size={18} aria-hidden />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
          // An open combobox keeps Escape from the dialog around it.
          onKeyDown={(event) => event.key === "Escape" && onDone()}
        />
      </Combobox.EventsTarget>
      <Combobox.Options className={classes.options} aria-label="Places">
        {destinations.map(({ to, label, kind, icon }) => (
          <Combobox.Option key={to} value={to}>
            {icon}
            <span>{label}</span>
            <small>{kind}</small>
          </Combobox.Option>
        ))}
        {destinations.length === 0 && <Combobox.Empty p="md">Nothing matches.</Combobox.Empty>}
      </Combobox.Options>
    </Combobox>
  );
}
