import { z } from "zod";

export const Recipe = z.object({
  title: z.string(),
  minutes: z.number(),
  steps: z.array(z.string()),
});
