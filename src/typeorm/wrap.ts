type Method<Self> = (this: Self, ...values: never[]) => unknown;

/** Replaces a method for good. `real` calls the original with the same arguments. */
export function wrap<Self extends object>(
  target: Self,
  name: keyof Self,
  around: (self: Self, real: () => Promise<unknown>, values: unknown[]) => unknown,
): void {
  const original = target[name] as Method<Self>;
  Reflect.set(target, name, function (this: Self, ...values: never[]) {
    return around(this, () => original.apply(this, values) as Promise<unknown>, values);
  });
}
