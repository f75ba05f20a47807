import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import { ITEMS_A_PAGE } from "@/api/items";
import { IconButton } from "@/components/editor/IconButton";
import { formatCount } from "@/lib/plural";
import classes from "./items.module.css";

type Props = { page: number; total: number; hasNext: boolean; onPage: (page: number) => void };

/** Pages count from 0. */
export function Pager({ page, total, hasNext, onPage }: Props) {
  const first = Math.min(page * ITEMS_A_PAGE + 1, total);
  return (
    <div className={classes.pager}>
      <IconButton
        size="sm"
        icon={IconChevronLeft}
        label="Earlier items"
        disabled={page === 0}
        onClick={() => onPage(page - 1)}
      />
      <span>
        {formatCount(first)}–{formatCount(Math.min((page + 1) * ITEMS_A_PAGE, total))} of {formatCount(total)}
      </span>
      <IconButton
        size="sm"
        icon={IconChevronRight}
        label="Later items"
        disabled={!hasNext}
        onClick={() => onPage(page + 1)}
      />
    </div>
  );
}
