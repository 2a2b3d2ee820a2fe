/* global SwaggerUIBundle */

/**
 * A Swagger UI plugin that shows a textarea for strings of format "multiline", since a maze or a CSV has line breaks.
 */
const multiline = ({ React }) => ({
  components: {
    JsonSchema_string_multiline: ({ value, onChange, disabled, description }) =>
      React.createElement("textarea", {
        className: "multiline",
        "aria-label": description,
        value: value ?? "",
        disabled,
        spellCheck: false,
        onChange: (event) => onChange(event.target.value),
      }),
  },
});

SwaggerUIBundle({
  url: new URL("openapi.json", location).href,
  dom_id: "#viewer",
  plugins: [multiline],
  validatorUrl: null, // the default is an outside host
  queryConfigEnabled: false, // otherwise a link could make the viewer load another API's description
  deepLinking: true,
  tryItOutEnabled: true,
  displayRequestDuration: true,
  defaultModelRendering: "model",
  defaultModelExpandDepth: 4,
  syntaxHighlight: false, // highlighting takes seconds on a large answer
});
