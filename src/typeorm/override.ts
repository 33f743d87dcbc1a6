/** Changes some properties, and gives a function that puts them back. */
export function override(target: object, changes: Readonly<Record<string, unknown>>): () => void {
  const before = Object.keys(changes).map(
    (key) => [key, Object.getOwnPropertyDescriptor(target, key)] as const,
  );
  Object.assign(target, changes);
  return () => {
    for (const [key, property] of before) {
      if (property) Object.defineProperty(target, key, property);
      else Reflect.deleteProperty(target, key);
    }
  };
}
