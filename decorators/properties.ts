import 'reflect-metadata';
import type { Faker } from '@faker-js/faker';

/** An inclusive end of a range. Write a large or exact number, or a date, as a string if you like. */
export type Bound = number | bigint | string | Date;

/** Gives the property's value for the row at `index`. `faker` is seeded, so plans stay the same. */
export type ValueGenerator = (context: {
  readonly faker: Faker;
  readonly index: number;
  /** The row's other properties. */
  // oxlint-disable-next-line typescript/no-explicit-any -- A property decorator cannot know its class.
  readonly row: Readonly<Record<string, any>>;
}) => unknown;

/** What our decorators say of one property. */
export interface PropertyNote {
  readonly property: string;
  readonly range?: readonly [min: Bound | undefined, max: Bound | undefined];
  readonly generate?: ValueGenerator;
}

const KEY = 'typeorm-scenarios:properties';

/** The notes on a class and on the classes that it extends, the furthest ancestor's first. */
export function notesOf(target: object | null): PropertyNote[] {
  if (target === null) return [];
  const own = (Reflect.getOwnMetadata(KEY, target) ?? []) as PropertyNote[];
  return [...notesOf(Object.getPrototypeOf(target) as object | null), ...own];
}

function noting(note: Omit<PropertyNote, 'property'>): PropertyDecorator {
  return ({ constructor }, property) => {
    const own = (Reflect.getOwnMetadata(KEY, constructor) ?? []) as PropertyNote[];
    Reflect.defineMetadata(KEY, [...own, { ...note, property: String(property) }], constructor);
  };
}

/**
 * Keeps a column or an input from `min` to `max`, inclusive, in test data only. On text it bounds the length.
 * Pass `undefined` to leave an end open.
 *
 * @example
 * ```ts
 * @Column('int') @Range(0, 1_000_000) balance!: number;
 * @Column('date') @Range('2020-01-01', '2029-12-31') openedOn!: string;
 * ```
 */
export function Range(min: Bound | undefined, max?: Bound): PropertyDecorator {
  return noting({ range: [min, max] });
}

/**
 * Supplies a column's value wherever no scenario decides it. Return what the entity's property holds; the
 * column's transformer is applied afterwards.
 *
 * @example
 * ```ts
 * @Column('json') @Generate(({ faker }) => ({ theme: faker.color.human() })) settings!: Settings;
 * ```
 */
export function Generate(generate: ValueGenerator): PropertyDecorator {
  return noting({ generate });
}
