import type { DataSource } from 'typeorm';
import { aroundInitialize } from '../typeorm/lifecycle';
import { silenceLogger } from '../typeorm/logger';

let isHidden = false;

/** A command sends thousands of queries, whose log would bury its output. */
export function hideQueryLog(): void {
  isHidden = true;
}

/** Applies that choice to each data source as it connects, which may be while its own module loads. */
export function applyQueryLog(copy: typeof DataSource): void {
  if (!isHidden) return;
  aroundInitialize(copy, (dataSource, real) => {
    silenceLogger(dataSource);
    return real();
  });
}
