/** Records changes, so that a search can take them back. */
export class Trail {
  private readonly undos: (() => void)[] = [];

  assign<Target extends object, Key extends keyof Target>(
    target: Target,
    key: Key,
    value: Target[Key],
  ): void {
    const before = target[key];
    this.undos.push(() => (target[key] = before));
    target[key] = value;
  }

  /** Sets an entry, or deletes it if `value` is undefined. */
  put<Key, Item>(map: Map<Key, Item>, key: Key, value: Item | undefined): void {
    const write = (item: Item | undefined): unknown =>
      item === undefined ? map.delete(key) : map.set(key, item);
    const before = map.get(key);
    this.undos.push(() => write(before));
    write(value);
  }

  /** Keeps the changes that `change` makes only if it returns true. */
  attempt(change: () => boolean): boolean {
    const mark = this.undos.length;
    const succeeded = change();
    while (!succeeded && this.undos.length > mark) this.undos.pop()?.();
    return succeeded;
  }

  /** Tells what `change` returns, and takes its changes back. */
  probe(change: () => boolean): boolean {
    let succeeded = false;
    this.attempt(() => {
      succeeded = change();
      return false;
    });
    return succeeded;
  }

  /** Frees the record. It must not be called inside an attempt. */
  commit(): void {
    this.undos.length = 0;
  }
}
