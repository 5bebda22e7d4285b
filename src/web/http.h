// An HTTP server on the loopback address, which answers only requests that are addressed to it, from its own pages.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace httplib {
class Server;
}

namespace lusine::web {

using Query = std::map<std::string, std::string>;

struct Request {
  std::string method;
  std::string path;
  Query query;
  std::string body;
};

struct Response {
  int status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
};

// Whether the Host and the Origin, if there is one, name this server. Any other Host means that a foreign name has been
// pointed at the loopback address.
bool is_own(const std::string& host, const std::string* origin, int port);

class Server {
 public:
  // Takes the port, or any free one for 0. `answer` is called from many threads. Throws Failure if the port is busy.
  Server(int port, std::function<Response(const Request&)> answer);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  std::string url() const;

  // Serves until the process ends.
  void run();

 private:
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
};

}  // namespace lusine::web
