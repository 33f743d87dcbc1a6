import { EntitySchema, getMetadataArgsStorage, type DataSource } from 'typeorm';

/** Whether some column was declared with this very class as its type. TypeORM compares it with the global `Date`. */
export function declaresType({ options }: DataSource, type: DateConstructor): boolean {
  const schemas = Object.values(options.entities ?? []).filter((each) => each instanceof EntitySchema);
  return [
    ...getMetadataArgsStorage().columns.map((column) => column.options),
    ...schemas.flatMap((schema) => Object.values(schema.options.columns)),
  ].some((column) => column?.type === type);
}
