import type { Storage } from '../storage';

export const storage: Storage = {};
