// The script of a page that has a scene, and so needs three.js.

import "./widgets/scene_kinds";
import "./main";
