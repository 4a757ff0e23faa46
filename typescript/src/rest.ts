export { HumanClient } from "./platform/human.js";
export {
  type Page,
  type RequestOptions,
  RestClient,
  type RestClient as RestApi,
  type RestOptions,
} from "./platform/rest.js";
