<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">
  <siteinfo>
    <sitename>Example</sitename>
    <dbname>examplewiki</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Porto</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2020-03-01T09:15:00Z</timestamp>
      <contributor><username>User1</username><id>1</id></contributor>
      <comment>Start</comment>
      <text bytes="22" xml:space="preserve">'''Porto''' is a town.</text>
    </revision>
    <revision>
      <id>102</id>
      <timestamp>2020-03-02T09:40:00Z</timestamp>
      <contributor><username>User2</username><id>2</id></contributor>
      <comment>Add the river</comment>
      <text bytes="274" xml:space="preserve">{{Infobox settlement|name=Porto|river=[[Douro]]}}
'''Porto''' is a city on the [[Douro]] river. It ships [[wine]], and its wine cellars line the river.&lt;ref&gt;{{cite web|url=https://example.org/porto|title=Cellars}}&lt;/ref&gt;
{{coord|41.15|-8.61|display=title}}
[[Category:Cities]]</text>
    </revision>
  </page>
  <page>
    <title>Douro</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>103</id>
      <timestamp>2020-03-02T21:05:00Z</timestamp>
      <contributor><username>User1</username><id>1</id></contributor>
      <comment>Start</comment>
      <text bytes="201" xml:space="preserve">[[File:Terraces.jpg|thumb|200px]]
The '''Douro''' is a river that reaches the sea at [[Oporto]]. Its terraces grow grapes for [[port wine]] and table wine.
{{coord|41|08|N|8|40|W|display=inline,title}}</text>
    </revision>
  </page>
  <page>
    <title>Oporto</title>
    <ns>0</ns>
    <id>3</id>
    <redirect title="Porto" />
    <revision>
      <id>104</id>
      <timestamp>2020-03-03T09:00:00Z</timestamp>
      <contributor><username>User1</username><id>1</id></contributor>
      <comment>Redirect</comment>
      <text bytes="19" xml:space="preserve">#REDIRECT [[Porto]]</text>
    </revision>
  </page>
  <page>
    <title>Wine</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>105</id>
      <timestamp>2020-03-04T14:30:00Z</timestamp>
      <contributor><ip>192.0.2.7</ip></contributor>
      <comment>Start</comment>
      <text bytes="93" xml:space="preserve">'''Wine''' is made from [[grape]]s. The [[Douro]] is known for it.&lt;!-- [[Bergen]] is not. --&gt;</text>
    </revision>
  </page>
  <page>
    <title>Port wine</title>
    <ns>0</ns>
    <id>5</id>
    <redirect title="Wine" />
    <revision>
      <id>106</id>
      <timestamp>2020-03-04T14:35:00Z</timestamp>
      <contributor><username>User2</username><id>2</id></contributor>
      <comment>Redirect</comment>
      <text bytes="18" xml:space="preserve">#REDIRECT [[Wine]]</text>
    </revision>
  </page>
  <page>
    <title>Bergen</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>107</id>
      <timestamp>2020-03-05T09:20:00Z</timestamp>
      <contributor><username>User1</username><id>1</id></contributor>
      <comment>Start</comment>
      <text bytes="187" xml:space="preserve">'''Bergen''' is a city on a [[fjord]]. Rain falls on most days, and the rain fills the fjord. Its ships took dried cod to [[Porto]].
{{coord|60.39|5.32|display=title}}
[[Category:Cities]]</text>
    </revision>
  </page>
  <page>
    <title>Hardangerfjord</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>108</id>
      <timestamp>2020-03-06T21:45:00Z</timestamp>
      <contributor><username>User2</username><id>2</id></contributor>
      <comment>Start</comment>
      <text bytes="143" xml:space="preserve">The '''Hardangerfjord''' is a [[fjord]] south of [[Bergen]]. Rain feeds the falls along its 179&amp;nbsp;km.
{{coord|60|10|N|6|00|E|display=title}}</text>
    </revision>
  </page>
  <page>
    <title>Fjord</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>109</id>
      <timestamp>2020-03-07T09:10:00Z</timestamp>
      <contributor><username>User1</username><id>1</id></contributor>
      <comment>Start</comment>
      <text bytes="110" xml:space="preserve">A '''fjord''' is an arm of the sea that a [[glacier]] has cut, such as the [[Hardangerfjord]] near [[Bergen]].</text>
    </revision>
  </page>
  <page>
    <title>Talk:Porto</title>
    <ns>1</ns>
    <id>9</id>
    <revision>
      <id>110</id>
      <timestamp>2020-03-08T14:00:00Z</timestamp>
      <contributor><username>User2</username><id>2</id></contributor>
      <comment>Ask</comment>
      <text bytes="27" xml:space="preserve">Should [[Wine]] come first?</text>
    </revision>
  </page>
</mediawiki>
