import { z } from 'zod';

const MOST_SCALE = 30;
const SIZES = new Set(['scale', 'minLength', 'maxLength']);

const name = z.string().min(1);
const sql = z.string().min(1);
const description = z.string().optional().describe('A note for readers.');
const number = z.union([z.number(), z.string()], 'Expected a number').optional();
const length = z.int().nonnegative().optional();

const common = {
  description,
  nullable: z.boolean().optional().describe('Whether it may be NULL. Default: false.'),
  primary: z.boolean().optional().describe('Whether the column is in the primary key.'),
  unique: z.boolean().optional().describe('Whether no two rows may have the same value.'),
  references: name.optional().describe('A foreign key, as "table.column".'),
};
const numbers = { min: number.describe('Inclusive.'), max: number.describe('Inclusive.') };
const times = {
  min: z.string().optional().describe('Inclusive, in ISO 8601.'),
  max: z.string().optional().describe('Inclusive, in ISO 8601.'),
};

const cleanField = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('int'), ...numbers, ...common }),
    z.strictObject({
      type: z.literal('decimal'),
      scale: z.int().min(0).max(MOST_SCALE).optional().describe('Digits after the point. Default: 0.'),
      ...numbers,
      ...common,
    }),
    z.strictObject({ type: z.literal('date'), ...times, ...common }),
    z.strictObject({ type: z.literal('timestamp'), ...times, ...common }),
    z.strictObject({
      type: z.literal('string'),
      minLength: length.describe('In characters. Default: 0.'),
      maxLength: length.describe('In characters. Default: 255.'),
      ...common,
    }),
    z.strictObject({ type: z.literal('enum'), values: z.array(z.string()).min(1), ...common }),
    z.strictObject({ type: z.literal('boolean'), ...common }),
    z.strictObject({ type: z.literal('json'), ...common }),
  ])
  .meta({ id: 'field', description: 'A column or an input.' });

/** Forgives a type's letter case and spaces, and a size in quotes. */
function respelled(field: unknown): unknown {
  if (typeof field !== 'object' || field === null || Array.isArray(field)) return field;
  const entries = Object.entries(field).map(([key, value]: [string, unknown]) => {
    if (typeof value !== 'string') return [key, value];
    if (key === 'type') return [key, value.trim().toLowerCase()];
    return [key, SIZES.has(key) && /^\s*\d+\s*$/.test(value) ? Number(value) : value];
  });
  return Object.fromEntries(entries);
}

const fieldShape = z.preprocess(respelled, cleanField);

export const tableShape = z
  .strictObject({
    description,
    columns: z.record(name, fieldShape),
    unique: z.array(z.array(name).min(1)).optional().describe('Lists of columns that are unique together.'),
    checks: z.array(sql).optional().describe('SQL conditions that no row may make false.'),
  })
  .meta({ id: 'table' });

export const COUNT = /^\s*(==?|!=|<>|<=?|>=?)?\s*(\d+)\s*$/;
const COUNT_EXPECTED = 'Expected a comparison and a whole number, such as ">= 1"';

const step = {
  description,
  guard: sql.optional().describe('An SQL condition on the inputs.'),
  search: sql.optional().describe('A SELECT.'),
  count: z
    .union(
      [z.string().regex(COUNT, COUNT_EXPECTED), z.int(COUNT_EXPECTED).nonnegative(COUNT_EXPECTED)],
      COUNT_EXPECTED,
    )
    .optional()
    .describe('How many rows the search must hit, such as ">= 1". A number alone means exactly so many.'),
};
const needsBoth = { dependencies: { search: ['count'], count: ['search'] } };
const inputs = z.record(name, fieldShape).optional().describe('By the names that SQL writes as :name.');

export const stepShape = z
  .strictObject(step)
  .meta({ id: 'step', ...needsBoth, anyOf: [{ required: ['guard'] }, { required: ['search'] }] });
export const edgeShape = z
  .strictObject({ id: name, from: name, to: name, ...step })
  .meta({ id: 'edge', ...needsBoth });

export const caseShape = z
  .strictObject({ name, description, inputs, steps: z.array(stepShape) })
  .meta({ id: 'case' });

export const flowShape = z
  .strictObject({ name, description, inputs, start: name, edges: z.array(edgeShape) })
  .meta({ id: 'flow', description: 'Its cases are the walks from start to a node with no way out.' });

function fileOf<Table extends z.ZodType, Case extends z.ZodType, Flow extends z.ZodType>(
  table: Table,
  each: Case,
  flow: Flow,
): z.ZodType<{ tables?: Record<string, z.infer<Table>>; cases?: z.infer<Case>[]; flows?: z.infer<Flow>[] }> {
  return z.strictObject({
    $schema: z.string().optional(),
    description,
    tables: z.record(name, table).optional().describe("Left out, the SQL names the data source's tables."),
    cases: z.array(each).optional(),
    flows: z.array(flow).optional(),
  });
}

/** A file whose tables, cases and flows are each checked later, so that a mistake in one hides none in another. */
export const outlineShape = fileOf(z.unknown(), z.unknown(), z.unknown());

/** What is published as schema/model.schema.json. */
export function modelJsonSchema(): object {
  const file = fileOf(tableShape, caseShape, flowShape).meta({ title: 'typeorm-scenarios model file' });
  return z.toJSONSchema(file, { target: 'draft-7' });
}

export type FieldJson = z.infer<typeof fieldShape>;
export type TableJson = z.infer<typeof tableShape>;
export type StepJson = z.infer<typeof stepShape>;
export type EdgeJson = z.infer<typeof edgeShape>;
export type CaseJson = z.infer<typeof caseShape>;
export type FlowJson = z.infer<typeof flowShape>;
