import type { DataSource } from 'typeorm';
import { wrap } from './wrap';

/**
 * Tells `listener`, for good, whenever a data source is asked for a query runner. Every query needs one, so this
 * also finds the data sources that were initialized earlier.
 */
export function onRunnerCreation(
  { prototype }: typeof DataSource,
  listener: (source: DataSource) => void,
): void {
  wrap(prototype, 'createQueryRunner', (dataSource, real) => {
    listener(dataSource);
    return real();
  });
}
