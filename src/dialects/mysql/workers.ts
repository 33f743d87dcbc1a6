import type { WorkerDatabases } from '../workers';

export const workers: WorkerDatabases = {};
