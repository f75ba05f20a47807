import { keepPreviousData, type QueryKey, useInfiniteQuery } from "@tanstack/react-query";

type Page<Item> = { items: Item[]; next: string | null };
type Options = { keepWhileLoading?: boolean; refetchInterval?: number; enabled?: boolean };

/**
 * A listing that grows a page at a time; its `data` is the items of all pages so far.
 * With `keepWhileLoading`, the last results stay on screen while those for a new filter load.
 */
export function useListing<Item>(
  queryKey: QueryKey,
  fetchPage: (cursor: string | undefined) => Promise<Page<Item>>,
  { keepWhileLoading = true, refetchInterval, enabled }: Options = {},
) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => fetchPage(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    refetchInterval,
    enabled,
    placeholderData: keepWhileLoading ? keepPreviousData : undefined,
  });
}
