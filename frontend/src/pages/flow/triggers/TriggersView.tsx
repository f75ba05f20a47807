import { Button } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { Link } from "react-router";
import { useTriggers } from "@/api/triggers";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { useWorkspace } from "@/workspace";
import { TriggerCard } from "./TriggerCard";
import classes from "./triggers.module.css";

export function TriggersView({ flow }: { flow: string }) {
  const query = useTriggers(flow);
  const toSettings = (
    <Button component={Link} to={useWorkspace().paths.flow(flow)} variant="default">
      Open the flow's settings
    </Button>
  );
  return (
    <Loaded query={query}>
      {(triggers) =>
        triggers.length === 0 ? (
          <EmptyState icon={IconBolt} title="Nothing starts this flow by itself" action={toSettings}>
            Add a schedule or a webhook in its settings, beside the graph, and save.
          </EmptyState>
        ) : (
          <ScrollPane>
            <div className={classes.column}>
              {triggers.map((trigger) => (
                <TriggerCard key={trigger.id} flow={flow} trigger={trigger} />
              ))}
            </div>
          </ScrollPane>
        )
      }
    </Loaded>
  );
}
