import Ajv from "ajv";
import { jsonrepair } from "jsonrepair";
import { repairOutput } from "llmend";

/** For each library, a function from the model's text to checked data. Schemas are compiled outside it. */
export const CONTENDERS = {
  llmend: (schema) => (input) => repairOutput({ schema, input }).data,
  jsonrepair(schema) {
    const validate = schema && new Ajv({ coerceTypes: true }).compile(schema);
    return (input) => {
      const data = JSON.parse(jsonrepair(input));
      return !validate || validate(data) ? data : null;
    };
  },
};
