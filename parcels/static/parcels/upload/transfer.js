// Sends a file to the REST API. Unlike fetch, XMLHttpRequest tells how much has gone.

export async function sendFile(file, csrfToken, onProgress) {
  const body = new FormData();
  body.append("file", file);
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = resolve;
    request.onerror = () => reject(new Error(gettext("The upload broke off. Try again.")));
    request.responseType = "json";
    request.open("POST", "/api/v1/uploads/");
    request.setRequestHeader("X-CSRFToken", csrfToken);
    request.send(body);
  });
  if (request.status === 201) return request.response;
  const bare = interpolate(gettext("The server answered with error %s."), [request.status]);
  throw new Error(request.response?.detail ?? bare);
}
